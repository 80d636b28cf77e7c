"""What a host's `gpulab` command runs. It finds the package from any folder."""

import os
import sys

if __name__ == "__main__":
    sys.path.insert(0, os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
    from gpulab_check.doctor import main  # type: ignore[import-not-found]

    sys.exit(main())
