from gpulab.cli.terminal import *
