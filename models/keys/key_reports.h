#pragma once

#include "models/core/page.h"
#include "models/keys/key_counts.h"
#include "models/keys/key_record.h"

#include <map>

namespace chargeonce {

class Session;
struct Profile;

/// Empty for our own keys. Where the profile names another library's layout, the listing below gives that
/// library's keys, and this is the sentence to show in place of any rate.
QString foreignKeysNotice(const Profile& profile);

/// Whether a gateway has ever run for this shop, or the profile says where its keys are. If not, there are no
/// hit rates, and `listReferenceKeys` is all there is to show.
bool hasGuardedTraffic(Session& session);

/// Most recently claimed first.
Page<KeyRecord> listKeys(Session& session, const KeyFilter& filter, const PageRequest& request);
/// Has an entry for every state; or none for another library's keys, which would all have to be read.
std::map<KeyState, std::int64_t> countKeys(Session& session);

/// The routes that have been counted, in alphabetical order. For another library, those of its first page.
QStringList guardedRoutes(Session& session);
/// Buckets are whole minutes wide and start on multiples of their width, so they keep their place as the
/// period moves on. An empty `route` stands for all.
KeySeries readKeySeries(Session& session, Period period, std::chrono::minutes bucketWidth,
                        const QString& route = {});

} // namespace chargeonce
