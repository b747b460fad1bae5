// A program with many functions and deep calls: libstdc++'s regular expressions, searching a text.
#include <fstream>
#include <iostream>
#include <regex>
#include <string>

int main(int argc, char** argv)
try {
    if (argc != 3) {
        std::cerr << "Usage: grep PATTERN FILE\n";
        return 1;
    }
    const std::regex pattern{argv[1]};
    std::ifstream file{argv[2]};
    for (std::string line; std::getline(file, line);) {
        if (std::regex_search(line, pattern)) {
            std::cout << line << '\n';
        }
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
