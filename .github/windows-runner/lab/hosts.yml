---
windows:
  hosts:
    runner:
      ansible_host: 127.0.0.1
      ansible_connection: winrm
      ansible_winrm_transport: ntlm
      ansible_user: labadmin
