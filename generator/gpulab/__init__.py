"""Renders Ansible projects that put GPU TensorFlow on a lab's PCs."""

from gpulab import earlier_names

__path__ += earlier_names.__path__
