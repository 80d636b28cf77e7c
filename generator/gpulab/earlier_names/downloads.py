from gpulab.resolve.downloads import *
