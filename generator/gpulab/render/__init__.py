"""From locked stacks to the files of a lab's Ansible project."""

from gpulab.earlier_names import moved_to

__getattr__ = moved_to(
    render_project="gpulab.render.ansible_project",
    needed_roles="gpulab.shipped",
    copy_blocks="gpulab.shipped",
)
