from gpulab.render.scaffold import *
