from gpulab.cli.doctor import *
