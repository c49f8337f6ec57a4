int runAdd(void);

int main(void) { return runAdd(); }
