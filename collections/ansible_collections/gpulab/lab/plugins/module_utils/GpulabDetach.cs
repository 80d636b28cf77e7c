// Starts a program that outlives the task. WinRM and sshd end all of a task's job with it. C# 5.
using System;
using System.ComponentModel;
using System.Runtime.InteropServices;
using System.Text;

namespace Ansible.GpulabDetach
{
    public static class Detached
    {
        const uint BreakawayFromJob = 0x01000000, NoWindow = 0x08000000;

        [StructLayout(LayoutKind.Sequential)]
        struct StartupInfo
        {
            public int Size;
            public IntPtr Reserved, Desktop, Title;
            public int X, Y, Width, Height, Columns, Rows, Fill, Flags;
            public short Show, ReservedSize;
            public IntPtr ReservedBytes, Input, Output, Error;
        }

        [StructLayout(LayoutKind.Sequential)]
        struct ProcessInfo
        {
            public IntPtr Process, Thread;
            public int ProcessId, ThreadId;
        }

        [DllImport("kernel32.dll", CharSet = CharSet.Unicode, SetLastError = true)]
        static extern bool CreateProcessW(
            string program, StringBuilder line, IntPtr processSecurity, IntPtr threadSecurity, bool inheritHandles,
            uint flags, IntPtr environment, string folder, ref StartupInfo startup, out ProcessInfo started);

        [DllImport("kernel32.dll")]
        static extern bool CloseHandle(IntPtr handle);

        public static void Start(string program, string arguments, string folder)
        {
            var startup = new StartupInfo { Size = Marshal.SizeOf(typeof(StartupInfo)) };
            var line = new StringBuilder("\"" + program + "\" " + arguments);
            ProcessInfo started;
            if (!CreateProcessW(program, line, IntPtr.Zero, IntPtr.Zero, false, BreakawayFromJob | NoWindow, IntPtr.Zero, folder, ref startup, out started))
                throw new Win32Exception(Marshal.GetLastWin32Error());
            CloseHandle(started.Thread);
            CloseHandle(started.Process);
        }
    }
}
