from gpulab.render.collection import *
