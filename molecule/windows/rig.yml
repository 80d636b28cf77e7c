---
system: windows
hosts:
  pc1:
    payloads: [cuda-11, python-3.10]
    pc:
      build: 19045
      free_gb: 200
      card: PCI\VEN_10DE&DEV_1F08&SUBSYS_00000000
      visual_studios:
        - {product: BuildTools, version: 17, path: 'C:\Program Files\Microsoft Visual Studio\2022\BuildTools'}
    path:
      - '%SystemRoot%\system32'
      - '%SystemRoot%'
      - '%SystemRoot%\system32\WindowsPowerShell\v1.0\'
      - C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.1\bin
      - C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v11.8\bin
      - '%TOOLS%\Übungen'
    path_length: 3000
    variables:
      CUDA_PATH: C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.1
      TOOLS: C:\Tools
    files:
      Program Files/NVIDIA GPU Computing Toolkit/CUDA/v12.1/bin/cudart64_12.dll: theirs
      Program Files/NVIDIA GPU Computing Toolkit/CUDA/v11.8/bin/cudart64_110.dll: theirs
      Program Files/Microsoft Visual Studio/2022/BuildTools/VC/Auxiliary/Build/vcvars64.bat: theirs
      rig/exit/vc-redist: "3010"
      rig/exit/visual-studio: "3010"
      # If the administrator's pip or uv obeyed these, no environment would be built.
      ProgramData/pip/pip.ini: "[global]\npython = C:/rig/planted.exe\n"
      ProgramData/uv/uv.toml: "[pip]\ntarget = 'C:/rig/planted'\n"
      rig/exit/python: 1618 1618
standins:
  windows-driver-610: {file: driver.exe}
  vc-redist: {file: vc-redist.exe}
  visual-studio: {file: visual-studio.exe}
  cuda: {file: cuda-11.2.exe}
  cudnn: {file: cudnn-8.zip}
  python: {file: python-3.10.11.exe}
