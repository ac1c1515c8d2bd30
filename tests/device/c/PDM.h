/* As much of Arduino's core and its PDM library as the Listen sketch uses. The microphone plays the file `samples`. */
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iostream>

#define F(text) text
#define constrain(value, low, high) std::min(std::max(value, low), high)

struct {
    void begin(long) {}
    explicit operator bool() { return true; }
    template <class T> void print(T value) { std::cout << value; }
    template <class T> void println(T value) { std::cout << value << '\n'; }
} Serial;

struct {
    void (*callback)();
    char buffer[512];
    size_t available;
    bool is_running;
    void onReceive(void (*function)()) { callback = function; }
    int begin(int channels, int rate) { return is_running = channels == 1 && (rate == 16000 || rate == 41667); }
    int read(void *to, size_t size)
    {
        size = std::min(size, available);
        memcpy(to, buffer + sizeof buffer - available, size);
        available -= size;
        return int(size);
    }
} PDM;

void setup();
void loop();

int main()
{
    std::ifstream samples("samples", std::ios::binary);
    setup();
    while (PDM.is_running && samples.read(PDM.buffer, PDM.available = sizeof PDM.buffer)) {
        PDM.callback();
        loop();
    }
}
