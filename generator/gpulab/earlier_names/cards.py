from gpulab.resolve.cards import *
