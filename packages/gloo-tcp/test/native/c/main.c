// Uses the engine as another language's binding would: from plain C99, through rankwise.h.
#include "ranks.h"

int main(int count, char** arguments) {
  static const struct {
    const char* name;
    Scenario* run;
  } scenarios[] = {{"calls", calls},           {"failures", failures},
                   {"lost-peer", lost_peer},   {"threads", threads},
                   {"listeners", listeners},   {"refusals", refusals},
                   {"data-plane", data_plane}, {"abandoned-job", abandoned_job}};
  Scenario* chosen = NULL;
  for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
    if (count > 1 && strcmp(arguments[1], scenarios[i].name) == 0) chosen = scenarios[i].run;
  }
  CHECK(chosen != NULL);
  for (int uses_tcp = 0; uses_tcp < 2; uses_tcp++) run_pair(chosen, uses_tcp);
  return 0;
}
