from gpulab.labfile.schema import *
