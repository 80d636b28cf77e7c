"""Reads a CA's file, as a browser or a Windows administrator exports it."""

import re
import ssl

PEM = re.compile(rb"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----")


def certificates(content: bytes) -> str:
    """Those of a PEM or DER file, as PEM. Raises ValueError where there is none."""
    blocks = [ssl.PEM_cert_to_DER_cert(block.decode()) for block in PEM.findall(content)]
    text = "".join(map(ssl.DER_cert_to_PEM_cert, blocks or [content]))
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except ssl.SSLError as error:
        raise ValueError(error) from None
    return text
