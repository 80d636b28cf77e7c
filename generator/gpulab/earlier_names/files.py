from gpulab.render.safe_write import *
