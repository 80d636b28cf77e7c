---
modules:
  # The oldest Python that a Linux host may have.
  python_requires: ">=3.9"
