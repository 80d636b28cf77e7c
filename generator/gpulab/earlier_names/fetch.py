from gpulab.mirror.fetch import *
