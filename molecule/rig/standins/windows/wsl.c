/* Stand-in for C:\Program Files\WSL\wsl.exe. rig/wsl_service.py does the work, on loopback.
 *
 * It sends: a length, the variables, an empty string, then the arguments, all in UTF-16; then its input.
 * It gets: frames of a stream's number and a length. Stream 0 carries the exit code in the length.
 * Stream 3 says that a command has started. As the real one, it reads no input before that.
 */
#include <stdio.h>
#include <winsock2.h>

static SOCKET service;
static wchar_t request[1 << 18];
static char buffer[1 << 16];

/* In a loop: Wine's recv may return less, even with MSG_WAITALL. */
static void receive(void *into, int size) {
    for (int have = 0, more; have < size; have += more)
        if ((more = recv(service, (char *)into + have, size - have, 0)) <= 0) ExitProcess(-1);
}

static DWORD WINAPI pass_input(void *unused) {
    static char input[1 << 16];
    DWORD size;
    while (ReadFile(GetStdHandle(STD_INPUT_HANDLE), input, sizeof input, &size, NULL) && size) send(service, input, size, 0);
    return shutdown(service, SD_SEND);
}

static wchar_t *append(wchar_t *end, const wchar_t *text) { return wcscpy(end, text) + wcslen(text) + 1; }

int wmain(int count, wchar_t **arguments, wchar_t **variables) {
    WSADATA sockets;
    int port, frame[2];
    FILE *file = fopen("C:\\rig\\wsl.port", "r");
    if (!file || fscanf(file, "%d", &port) != 1 || WSAStartup(MAKEWORD(2, 2), &sockets)) return -1;
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    service = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(service, (void *)&address, sizeof address)) return -1;

    wchar_t *end = request;
    while (*variables) end = append(end, *variables++);
    end = append(end, L"");
    for (int index = 1; index < count; index++) end = append(end, arguments[index]);
    int size = (end - request) * sizeof *end;
    send(service, (char *)&size, sizeof size, 0);
    send(service, (char *)request, size, 0);

    for (receive(frame, sizeof frame); frame[0]; receive(frame, sizeof frame)) {
        DWORD written;
        if (frame[0] == 3) {
            CreateThread(NULL, 0, pass_input, NULL, 0, NULL);
            continue;
        }
        receive(buffer, frame[1]);
        WriteFile(GetStdHandle(frame[0] == 1 ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE), buffer, frame[1], &written, NULL);
    }
    ExitProcess(frame[1]);
}
