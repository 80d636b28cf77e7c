---
# Provisions the runner itself, over WinRM, with the vendors' own installers. Ansible runs in WSL 1,
# which shares Windows' loopback address. The runner has no GPU and cannot be restarted.
name: Real Windows

"on":
  workflow_dispatch:
    inputs:
      accept_licenses:
        description: I accept NVIDIA's and Microsoft's licences for what is installed
        type: boolean
        required: true
      visual_studio:
        description: Visual Studio 2019. Without it, less disk is needed
        type: choice
        options: [build-tools, none]

permissions:
  contents: read

jobs:
  windows-native-tf210:
    if: inputs.accept_licenses
    runs-on: windows-2025
    timeout-minutes: 180
    env:
      VISUAL_STUDIO: ${{ inputs.visual_studio }}
      WSLENV: VISUAL_STUDIO/u:ACCOUNT_PASSWORD/u:RUNNER_ADDRESS/u
    defaults:
      run:
        shell: wsl-bash {0}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false

      - name: Remove the runner's Python 3.10 and its own HTTPS listener, and make room
        shell: powershell
        run: |
          # gpulab stops at a Python 3.10 outside Program Files, and installs its own where there is none.
          foreach ($setup in Get-ChildItem "$env:RUNNER_TOOL_CACHE\Python\3.10.*\x64\python-*.exe") {
              $ended = Start-Process $setup.FullName -ArgumentList '/uninstall', '/quiet' -Wait -PassThru
              if ($ended.ExitCode) { throw "$setup could not uninstall Python: exit code $($ended.ExitCode)." }
          }
          Start-Service WinRM
          Get-ChildItem WSMan:\localhost\Listener | Where-Object Keys -Contains 'Transport=HTTPS' | Remove-Item -Recurse
          foreach ($folder in $env:ANDROID_HOME, $env:RUNNER_TOOL_CACHE) {
              if ($folder) { cmd /c rmdir /s /q $folder }
          }
          $null = New-Item -ItemType Directory -Force $env:RUNNER_TOOL_CACHE
          "Free on C: $([int]((Get-PSDrive C).Free / 1e9)) GB"
          exit 0

      - name: Make an administrator for Ansible, and find the runner's address
        shell: powershell
        run: |
          $password = "Aa1-$([guid]::NewGuid())"
          "::add-mask::$password"
          $null = New-LocalUser -Name labadmin -Password (ConvertTo-SecureString $password -AsPlainText -Force)
          Add-LocalGroupMember -Group Administrators -Member labadmin
          Add-Content -Path $env:GITHUB_ENV -Value "ACCOUNT_PASSWORD=$password"
          $network = Get-NetIPConfiguration | Where-Object IPv4DefaultGateway | Select-Object -First 1
          Add-Content -Path $env:GITHUB_ENV -Value "RUNNER_ADDRESS=$($network.IPv4Address.IPAddress)"

      - uses: Vampire/setup-wsl@4c48163d9f981914dd8caa0fc335fe19cca5bff4 # v7.2.0
        with:
          distribution: Ubuntu-24.04
          wsl-version: 1
          additional-packages: git jq python3-venv

      - name: Install gpulab, and generate the lab
        run: |
          # Windows' checkout has other line ends and no symbolic links.
          git config --global safe.directory '*'
          git clone --quiet . ~/source
          python3 -m venv ~/venv
          ~/venv/bin/pip install --quiet ~/source
          cp -r ~/source/.github/windows-runner ~/lab
          sed --in-place "s/visual_studio: .*/visual_studio: $VISUAL_STUDIO/" ~/lab/lab.yml
          mkdir ~/lab/lab/group_vars
          echo "ansible_password: $ACCOUNT_PASSWORD" >~/lab/lab/group_vars/windows.yml
          ~/venv/bin/gpulab generate ~/lab
          ~/venv/bin/gpulab hosts script --controller "$RUNNER_ADDRESS" --out prepare.ps1

      - name: Open the runner to Ansible, as a fresh PC is opened
        shell: powershell
        run: .\prepare.ps1 -Name 127.0.0.1

      - name: Enroll, provision, provision again, and verify
        run: |
          export PATH=~/venv/bin:$PATH LC_ALL=C.UTF-8
          cd ~/lab
          gpulab hosts enroll --accept-new
          ansible-playbook playbooks/preflight.yml -i lab
          ansible-playbook playbooks/provision.yml -i lab
          ansible-playbook playbooks/provision.yml -i lab | tee second-run.log
          grep --extended-regexp '^runner +: ok=[0-9]+ +changed=0 ' second-run.log
          # An installer may ask for a restart. needs-reboot says that nothing else is wrong.
          ansible-playbook site.yml -i lab || [ "$(jq --raw-output .status reports/hosts/runner.json)" = needs-reboot ]

      - name: Gather the reports and the installers' logs
        if: always()
        run: |
          mkdir results
          for folder in ~/lab/reports /mnt/c/Windows/Logs/gpulab; do
            if [ -d "$folder" ]; then cp -r "$folder" results/; fi
          done

      - uses: actions/upload-artifact@cf430e030ddbb5b0abf93d22962f4752f3646cd9 # v7.0.2
        if: always()
        with:
          name: results
          path: results/
