from gpulab.mirror.file_list import *
