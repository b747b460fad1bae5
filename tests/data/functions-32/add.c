// The program of the 32-bit recording; see tests/data/README.md.
static int add(int left, int right)
{
    return left + right;
}

int main(void)
{
    return add(add(1, 2), -3);
}
