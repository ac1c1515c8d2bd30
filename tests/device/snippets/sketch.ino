// The Arduino sketch of the manual. The test reads up to '>', so the first pause ends it.
#define delay(milliseconds) Serial.println('>')

// Snippet: docs/c.md 1
