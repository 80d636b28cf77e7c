from gpulab.render.role_variables import *
from gpulab.targets.debian import linux_environment, linux_rules
from gpulab.targets.windows_native import windows_environment, windows_rules
from gpulab.targets.wsl2 import wsl_environment
