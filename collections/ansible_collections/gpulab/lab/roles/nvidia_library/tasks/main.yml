---
- name: Unpack the library
  gpulab.lab.gpulab_vendor:
    root: "{{ nvidia_library_root }}"
    src: "{{ item.dest }}"
    dest: "{{ item.path }}"
    libraries: "{{ item.libraries }}"
  loop: "{{ nvidia_library_archives }}"
  loop_control:
    label: "{{ item.name }} {{ item.version }}"
