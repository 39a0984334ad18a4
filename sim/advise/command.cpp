#include "sim/advise/command.h"

#include "sim/advise/advice.h"
#include "sim/advise/scenario/advice.h"
#include "sim/options/table.h"

namespace spillway::advise {
namespace {

options::Reply answer_advise(const options::FlagValues& given) {
  const study::Request request = options::request_of(given);
  options::Reply reply = scenario::is_scenario(request)
                             ? options::reply_with(advise_on_scenario(request), given)
                             : options::reply_with(advise(request), given);
  if (given.has("--verbose") && !given.has("--json")) {
    reply.notes.emplace_back("-v has no effect on advise");
  }
  return reply;
}

}  // namespace

options::Command advise_command() {
  using options::Group;
  return {"advise",
          "Tries what might make a model fit, or run faster",
          {"mobilenetv2 -m 256K -f 4M"},
          options::joined({options::model_command_flags(), flags_in(Group::platform),
                           flags_in(Group::planner), flags_in(Group::imports)}),
          answer_advise};
}

}  // namespace spillway::advise
