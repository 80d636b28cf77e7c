from gpulab.render.ownership import *
