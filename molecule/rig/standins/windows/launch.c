/* Starts another program with this one's standard handles, and returns its exit code.
 *
 * -DSHELL          the WinRM shell: runs the line in RIG_COMMAND, with a hidden console as WinRM gives
 * -DPOWERSHELL     powershell.exe: hands its own arguments, untouched, to PowerShell 7
 * -DPROGRAM=L"x"   the stand-in x: hands its arguments to C:\rig\programs.ps1, in RIG_ARGUMENTS
 * -DHIDDEN         for one that is started without a console, where PowerShell would do nothing
 */
#include <wchar.h>
#include <windows.h>

#define PWSH L"\"C:\\Program Files\\PowerShell\\7\\pwsh.exe\""
#define LONGEST 32768

static wchar_t line[LONGEST];

#ifndef SHELL
static const wchar_t *own_arguments(void) {
    const wchar_t *all = GetCommandLineW();
    return *all == L'"' ? wcschr(all + 1, L'"') + 1 : all + wcscspn(all, L" ");
}
#endif

int wmain(void) {
    DWORD flags = 0, status = 0;
    PROCESS_INFORMATION child;
    STARTUPINFOW start = {
        .cb = sizeof start,
        .dwFlags = STARTF_USESTDHANDLES,
        .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
        .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
        .hStdError = GetStdHandle(STD_ERROR_HANDLE),
    };
#if defined SHELL
    GetEnvironmentVariableW(L"RIG_COMMAND", line, LONGEST);
    SetEnvironmentVariableW(L"RIG_COMMAND", NULL);
#elif defined POWERSHELL
    wcsncat(wcscpy(line, PWSH), own_arguments(), LONGEST - wcslen(PWSH) - 1);
#else
    SetEnvironmentVariableW(L"RIG_ARGUMENTS", own_arguments());
    wcscpy(line, PWSH L" -NoProfile -NonInteractive -ExecutionPolicy Bypass -File C:\\rig\\programs.ps1 " PROGRAM);
#endif
#if defined SHELL || defined HIDDEN
    flags = CREATE_NO_WINDOW;
#endif
    /* Wine gives this error for a process that has ended before any of the program ran. Windows has no such fault. */
    for (int tries = 1; !CreateProcessW(NULL, line, NULL, NULL, TRUE, flags, NULL, NULL, &start, &child); tries++)
        if (GetLastError() != ERROR_INTERNAL_ERROR || tries == 3) return GetLastError();
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    return status;
}
