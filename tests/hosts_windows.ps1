# Stand-ins for the Windows cmdlets and programs that gpulab's scripts call, with their documented
# parameters only. Runs the scripts that a JSON file names on its made-up PC, and prints the PC after each.
param([string]$Plan)

function Get-Service { [CmdletBinding()] param($Name) if ($pc.services.Contains($Name)) { $Name } else { Write-Error 'no service' } }
function Set-Service { [CmdletBinding()] param($Name, [ValidateSet('Automatic')]$StartupType) $pc.services[$Name].start = $StartupType }
function Start-Service {
    [CmdletBinding()] param($Name)
    $pc.services[$Name].running = $true
    if ($Name -eq 'sshd' -and -not (Test-Path "$env:ProgramData/ssh")) {
        $null = New-Item "$env:ProgramData/ssh/sshd_config" -Force -Value "#Port 23`n"
        $null = New-Item "$env:ProgramData/ssh/ssh_host_ed25519_key.pub" -Value "$($pc.hostKey) system@pc21`r`n"
    }
}
function Add-WindowsCapability {
    [CmdletBinding()] param([Parameter(Mandatory)][switch]$Online, [ValidateSet('OpenSSH.Server~~~~0.0.1.0')]$Name)
    $pc.services.sshd = @{}
    New-NetFirewallRule -Name 'OpenSSH-Server-In-TCP' -DisplayName sshd -Enabled True -Direction Inbound -Action Allow -Protocol TCP -LocalPort 22
}

function Get-NetFirewallRule {
    [CmdletBinding()] param($Name, $PolicyStore, [Parameter(ValueFromPipeline)]$AssociatedNetFirewallPortFilter)
    process {
        if ($AssociatedNetFirewallPortFilter) { $AssociatedNetFirewallPortFilter }
        elseif ($pc.rules.Contains("$Name")) { $pc.rules[$Name] }
        else { Write-Error 'no rule' }
    }
}
function Set-NetFirewallRule {
    [CmdletBinding()] param($Name, $Direction, $Action, [string]$Enabled, $Profile, $Protocol, [string[]]$LocalPort, [string[]]$RemoteAddress)
    foreach ($key in $PSBoundParameters.Keys) { $pc.rules[$Name][$key] = $PSBoundParameters[$key] }
}
function New-NetFirewallRule {
    [CmdletBinding()] param($Name, [Parameter(Mandatory)]$DisplayName, $Direction, $Action, [string]$Enabled, $Profile, $Protocol, [string[]]$LocalPort, [string[]]$RemoteAddress)
    $pc.rules.Add($Name, @{} + $PSBoundParameters)
}
function Get-NetFirewallPortFilter { [CmdletBinding()] param($PolicyStore) @($pc.rules.Values) }
function Get-NetFirewallProfile { [CmdletBinding()] param($PolicyStore) @{ Name = 'Public'; Enabled = $pc.firewall } }
function Get-NetIPAddress { '192.0.2.21', '127.0.0.1', '169.254.1.1', 'fe80::1%4', '::1', '2001:db8::21' | ForEach-Object { @{ IPAddress = $_ } } }

function Get-WSManInstance {
    [CmdletBinding()] param([ValidateSet('winrm/config/listener')]$ResourceURI, [switch]$Enumerate)
    if (-not $pc.services.WinRM.running) { throw 'WinRM is not running' }
    $pc.listeners
}
function New-WSManInstance {
    [CmdletBinding()] param([ValidateSet('winrm/config/listener')]$ResourceURI, $SelectorSet, $ValueSet)
    $pc.listeners += $SelectorSet + $ValueSet + @{ Port = '5986'; Enabled = 'true' }
}
function Set-WSManInstance {
    [CmdletBinding()] param([ValidateSet('winrm/config/listener')]$ResourceURI, $SelectorSet, $ValueSet)
    $pc.listeners.Where({ $_.Transport -eq $SelectorSet.Transport })[0].CertificateThumbprint = $ValueSet.CertificateThumbprint
}
function New-SelfSignedCertificate {
    [CmdletBinding()]
    param($Subject, $FriendlyName, [ValidateSet('Cert:\LocalMachine\My')]$CertStoreLocation, $TextExtension, $Type,
        $KeyAlgorithm, [int]$KeyLength, $HashAlgorithm, $KeyExportPolicy, [datetime]$NotBefore, [datetime]$NotAfter)
    $number = $pc.certificates.Count
    $pc.certificates += @{ Thumbprint = "AB$number"; FriendlyName = $FriendlyName; RawData = 1, $number; names = $TextExtension }
    $pc.certificates[-1]
}
function Get-ChildItem {
    [CmdletBinding()] param($Path)
    if ($Path -eq 'Cert:\LocalMachine\My') { $pc.certificates } else { Microsoft.PowerShell.Management\Get-ChildItem $Path }
}

function Get-ItemProperty {
    [CmdletBinding()] param($Path, $Name)
    if ($pc.registry.Contains("$Path\$Name")) { @{ $Name = $pc.registry["$Path\$Name"] } } else { Write-Error 'no value' }
}
function New-ItemProperty { [CmdletBinding()] param($Path, $Name, $Value, $PropertyType, [switch]$Force) $pc.registry["$Path\$Name"] = $Value }
function Get-Acl { [CmdletBinding()] param($LiteralPath) [pscustomobject]@{} | Add-Member ScriptMethod GetOwner { $pc.sshOwner } -PassThru }
function whoami.exe { 'VORDEFINIERT\Benutzer Alias S-1-5-32-545'; if ($pc.administrator) { 'VORDEFINIERT\Administratoren Alias S-1-5-32-544' } }
function icacls.exe { $pc.icacls = $args; $global:LASTEXITCODE = 0; 'done' }

$steps = Get-Content -Raw $Plan | ConvertFrom-Json -AsHashtable
$pc = $steps.pc
$results = foreach ($step in $steps.runs) {
    $parameters = $step.parameters
    $said = try { & $step.file @parameters *>&1 | ForEach-Object { "$_" } } catch { "thrown: $_" }
    @{ said = $said -join "`n"; pc = $pc } | ConvertTo-Json -Depth 9
}
"[$($results -join ',')]"
