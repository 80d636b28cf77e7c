from gpulab.labfile.values import *
