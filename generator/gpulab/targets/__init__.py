"""One module for each way of getting a framework to the GPU."""

from gpulab.targets import debian, windows_native, wsl2

TARGETS = {
    "debian": debian.TARGET,
    "windows-native-tf210": windows_native.TARGET,
    "wsl2": wsl2.TARGET,
}
