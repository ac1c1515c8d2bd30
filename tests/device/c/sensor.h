/* An Arduino sketch's sensor that plays back `recording`, and then prints the most RAM that was in use. */
#define PAINT 0xA5

extern uint8_t __heap_start;
const unsigned long READS_A_SECOND = 5000;

void start_sensor()
{
    for (uint8_t *at = &__heap_start + 64; at < (uint8_t *)SP - 64; at++) *at = PAINT;
    Serial.print('<');
}

void read_sensor(float readings[WIDTH])
{
    static size_t next;
    if (next == sizeof recording / sizeof recording[0]) {
        int unused = 64;
        while ((&__heap_start)[unused] == PAINT) unused++;
        Serial.print(RAMEND + 1 - RAMSTART - unused);
        Serial.println('>');
        for (;;) {}
    }
    for (int at = 0; at < WIDTH; at++) readings[at] = (int16_t)pgm_read_word(&recording[next++]);
}
