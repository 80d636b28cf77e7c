"""The lab's reports on the controller, for the playbook's last table and for `gpulab report`."""
