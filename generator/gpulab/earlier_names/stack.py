from gpulab.resolve.stack import *
