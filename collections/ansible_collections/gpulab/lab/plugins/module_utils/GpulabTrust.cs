// Lets one request trust the lab's CA too, so that Windows' own store stays as it is. C# 5.
using System.Net.Security;
using System.Security.Cryptography.X509Certificates;

//AssemblyReference -Type System.Net.Security.RemoteCertificateValidationCallback -CLR Core
//AssemblyReference -Type System.Net.Security.SslPolicyErrors -CLR Core
//AssemblyReference -Type System.Security.Cryptography.X509Certificates.X509Chain -CLR Core
//AssemblyReference -Type System.Collections.CollectionBase -CLR Core

namespace Ansible.GpulabTrust
{
    public static class Trust
    {
        public static RemoteCertificateValidationCallback Also(X509Certificate2Collection authorities)
        {
            return (sender, certificate, offered, errors) =>
            {
                if (errors != SslPolicyErrors.RemoteCertificateChainErrors)
                    return errors == SslPolicyErrors.None;
                using (X509Chain chain = new X509Chain())
                {
                    chain.ChainPolicy.RevocationMode = X509RevocationMode.NoCheck;
                    chain.ChainPolicy.VerificationFlags = X509VerificationFlags.AllowUnknownCertificateAuthority;
                    chain.ChainPolicy.ExtraStore.AddRange(authorities);
                    foreach (X509ChainElement element in offered.ChainElements)
                        chain.ChainPolicy.ExtraStore.Add(element.Certificate);
                    return chain.Build(new X509Certificate2(certificate)) && Holds(chain, authorities);
                }
            };
        }

        static bool Holds(X509Chain chain, X509Certificate2Collection authorities)
        {
            foreach (X509ChainElement element in chain.ChainElements)
                foreach (X509Certificate2 authority in authorities)
                    if (element.Certificate.GetRawCertDataString() == authority.GetRawCertDataString())
                        return true;
            return false;
        }
    }
}
