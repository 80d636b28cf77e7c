from gpulab.render.project import *
