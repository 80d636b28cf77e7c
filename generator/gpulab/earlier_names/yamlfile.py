from gpulab.labfile.yamlfile import *
