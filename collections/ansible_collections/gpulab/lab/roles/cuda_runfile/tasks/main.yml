---
- name: Install the CUDA toolkit
  gpulab.lab.gpulab_vendor:
    root: "{{ cuda_runfile_root }}"
    src: "{{ item.dest }}"
    dest: "{{ item.path }}"
    libraries: "{{ item.libraries }}"
    runfile_flags: "{{ item.flags }}"
    unprivileged: "{{ cuda_runfile_unprivileged }}"
  loop: "{{ cuda_runfile_toolkits }}"
  loop_control:
    label: "{{ item.version }}"
