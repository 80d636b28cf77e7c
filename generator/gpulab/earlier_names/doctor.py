from gpulab.cli.examine import *
