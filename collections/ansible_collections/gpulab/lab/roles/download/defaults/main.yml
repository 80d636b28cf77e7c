---
download_network: {}
