from gpulab.frameworks.tensorflow.compatibility import *
