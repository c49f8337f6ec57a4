#include <cstdio>

int sumOfSquares(int count);

int main() { std::printf("%d\n", sumOfSquares(100)); }
