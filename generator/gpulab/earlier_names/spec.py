from gpulab.labfile.spec import *
