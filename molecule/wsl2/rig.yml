---
system: windows
hosts:
  pc1:
    wsl: true
    payloads: [python-3.10]
    pc: {build: 19045, free_gb: 200, virtualization: true, card: PCI\VEN_8086&DEV_3E92&SUBSYS_00000000}
    vars: {gpulab_reboot: always}
  pc2:
    wsl: true
    pc: {build: 22631, free_gb: 200, virtualization: true, card: PCI\VEN_10DE&DEV_1F08&SUBSYS_00000000}
    vars: {gpulab_reboot: always}
    # Distributions that are there before gpulab, by account.
    distributions: {Jürgen: Ubuntu}
    files:
      users/Jürgen/.wslconfig: "# Für mich\r\n[wsl2]\r\nprocessors=2\r\nlocalhostForwarding=false\r\n[experimental]\r\nmemory=1\r\n"
spare_hosts:
  pc3:
    wsl: true
    pc: {build: 22631, free_gb: 200, virtualization: false, card: PCI\VEN_8086&DEV_3E92&SUBSYS_00000000}
quick: {hosts: [pc1], environments: [personal]}
standins:
  windows-driver-610: {file: driver.exe}
  vc-redist: {file: vc-redist.exe}
  python: {file: python-3.10.11.exe}
  wsl: {file: wsl.msi}
  wsl-image: {file: debian.wsl}
