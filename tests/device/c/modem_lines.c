/* Loaded before the C library, this reports the lines that a program raises. A pseudo-terminal has none. */
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int ioctl(int file, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    int *const argument = va_arg(rest, int *);
    va_end(rest);
    if (request != TIOCMBIS) return (int)syscall(SYS_ioctl, file, request, argument);
    return fprintf(stderr, "%s is raised\n", *argument == TIOCM_RTS ? "RTS" : *argument == TIOCM_DTR ? "DTR" : "another") < 0;
}
