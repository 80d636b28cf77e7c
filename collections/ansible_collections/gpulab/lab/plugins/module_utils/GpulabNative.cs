// The calls of Windows that PowerShell 5.1 has no command for. C# 5.
using System.ComponentModel;
using System.Runtime.InteropServices;

namespace Ansible.Gpulab
{
    public static class Native
    {
        const int ReplaceExisting = 1, WriteThrough = 8;
        const uint Continuous = 0x80000000, SystemRequired = 1;
        const ulong AvxState = 1 << 2;

        [DllImport("kernel32.dll", CharSet = CharSet.Unicode, SetLastError = true)]
        static extern bool MoveFileExW(string from, string to, int flags);

        [DllImport("kernel32.dll")]
        static extern ulong GetEnabledXStateFeatures();

        [DllImport("kernel32.dll")]
        static extern uint SetThreadExecutionState(uint state);

        // Until this thread ends. No power setting changes.
        public static void StayAwake()
        {
            SetThreadExecutionState(Continuous | SystemRequired);
        }

        // In one step. Move-Item deletes the old file first.
        public static void Replace(string from, string to)
        {
            if (!MoveFileExW(from, to, ReplaceExisting | WriteThrough))
                throw new Win32Exception(Marshal.GetLastWin32Error());
        }

        public static bool HasAvx()
        {
            return (GetEnabledXStateFeatures() & AvxState) != 0;
        }
    }
}
