#include "ascend/model/serve.h"

int main(int count, char** arguments) {
  if (count != 2) return 2;
  ascend_model::serve(arguments[1]);
}
