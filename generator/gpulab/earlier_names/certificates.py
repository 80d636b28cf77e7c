from gpulab.labfile.certificates import *
