---
argument_specs:
  main:
    short_description: Fill a folder with all that the locks name, and serve it to the lab with nginx
    options:
      mirror_manifest:
        description: The file on the controller that lists the files, and the tools that fetch them.
        type: str
        required: true
      mirror_hosts:
        description: The names or addresses of the hosts that may read from it.
        type: list
        elements: str
        required: true
      mirror_listen:
        description: The port.
        type: int
        required: true
      mirror_lab_folder:
        description: The lab's folder on the controller.
        type: str
        required: true
      mirror_folder:
        description: The folder that is served. One from `gpulab fetch` will do.
        type: str
        default: /srv/gpulab
      mirror_allow:
        description: More addresses or networks that may read from it.
        type: list
        elements: str
        default: []
      mirror_jobs:
        description: How many files are downloaded at once.
        type: int
        default: 4
      mirror_conda_channel:
        description: Where the Pythons come from. A channel's name or URL.
        type: str
        default: conda-forge
      mirror_network:
        description: The lab's proxy with its account, and the CA.
        type: dict
        default: {}
