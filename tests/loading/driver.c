// Says which driver it has been given.
#include <stdio.h>

int cuInit(unsigned flags);

int main(void) { printf("cuInit returns %d\n", cuInit(0)); }
