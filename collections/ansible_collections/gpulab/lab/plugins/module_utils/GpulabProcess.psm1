# Runs programs with a time limit, for the playbook and for WSL's Start-menu entry alike.
# It needs nothing of Ansible's. Windows PowerShell 5.1.

# A child that a program leaves behind may keep its output open for ever.
$script:LastOutputMilliseconds = 10000

function Start-Program([string]$Program, [string]$Arguments, [string]$Folder, [hashtable]$Variables = @{}, [switch]$Capture) {
    # An empty variable is taken away.
    $start = New-Object Diagnostics.ProcessStartInfo $Program, $Arguments
    $start.WorkingDirectory = $Folder
    $start.UseShellExecute = $false
    $start.RedirectStandardInput = $start.RedirectStandardOutput = $start.RedirectStandardError = [bool]$Capture
    foreach ($name in $Variables.Keys) {
        if ($Variables[$name]) { $start.EnvironmentVariables[$name] = $Variables[$name] }
        else { $start.EnvironmentVariables.Remove($name) }
    }
    [Diagnostics.Process]::Start($start)
}

function Wait-Program([Diagnostics.Process]$Process, [double]$Seconds) {
    # Returns its exit code. After the time limit it is ended, with all that it started, and there is none.
    if ($Process.WaitForExit([int][Math]::Max(0.0, $Seconds * 1000))) { return $Process.ExitCode }
    $taskkill = Start-Program "$env:SystemRoot\System32\taskkill.exe" "/F /T /PID $($Process.Id)" -Capture
    $null = $taskkill.WaitForExit(60000)
}

function Send-Input([Diagnostics.Process]$Process, [byte[]]$Bytes, [double]$Seconds) {
    # Returns false if the program neither reads it nor ends within that time.
    try {
        if ($Bytes.Length -and -not $Process.StandardInput.BaseStream.WriteAsync($Bytes, 0, $Bytes.Length).Wait([int]($Seconds * 1000))) {
            return $Process.HasExited
        }
        $Process.StandardInput.Close()
    }
    catch [AggregateException], [IO.IOException] {
        # It has ended without reading. Its exit code and its output say why.
        Write-Verbose "$($Process.StartInfo.FileName) did not read its input."
    }
    $true
}

function Invoke-Limited {
    # Returns output, errors and status. After a time limit there is no status, and `waited` has the seconds.
    param(
        [string]$Program, [string]$Arguments, [string]$Folder, [double]$Seconds, [hashtable]$Variables = @{},
        [byte[]]$InputBytes = @(), [double]$InputSeconds = $Seconds
    )
    $process = Start-Program $Program $Arguments $Folder $Variables -Capture
    $output, $errors = (New-Object IO.MemoryStream), (New-Object IO.MemoryStream)
    $copies = $process.StandardOutput.BaseStream.CopyToAsync($output), $process.StandardError.BaseStream.CopyToAsync($errors)
    $hasStarted = Send-Input $process $InputBytes $InputSeconds
    $status = if ($hasStarted) { Wait-Program $process $Seconds } else { Wait-Program $process 0 }
    $null = [Threading.Tasks.Task]::WaitAll([Threading.Tasks.Task[]]$copies, $script:LastOutputMilliseconds)
    @{
        status = $status
        waited = if ($hasStarted) { $Seconds } else { $InputSeconds }
        output = [Text.Encoding]::UTF8.GetString($output.ToArray())
        errors = [Text.Encoding]::UTF8.GetString($errors.ToArray())
    }
}

function Format-Time([double]$Seconds) {
    if ($Seconds -lt 120) { "$([int]$Seconds) seconds" } else { "$([int]($Seconds / 60)) minutes" }
}

Export-ModuleMember -Function Start-Program, Wait-Program, Invoke-Limited, Format-Time
