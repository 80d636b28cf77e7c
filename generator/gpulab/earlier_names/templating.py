from gpulab.render.templating import *
