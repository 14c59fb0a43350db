//! `ListGames`.

use prost::Message;
use tonic::Status;

use super::Games;
use super::id::GameId;
use crate::store::Filter;
use crate::{InvalidField, proto};

const LARGEST_PAGE: u32 = 1000;

impl Games {
    /// A page starts below the serial of the last game seen, so new games never shift the pages.
    pub(super) async fn list(
        &self,
        request: proto::ListGamesRequest,
    ) -> Result<proto::ListGamesResponse, Status> {
        let size =
            if request.page_size == 0 { 50 } else { request.page_size.min(LARGEST_PAGE) } as usize;
        let before = match request.page_token.as_str() {
            "" => i64::MAX,
            token => {
                token.parse().map_err(|_| InvalidField::new("page_token", "is not one of ours"))?
            }
        };
        if request.player.contains(char::is_control) {
            return Err(InvalidField::new("player", "no name has a control character").into());
        }
        let player = Some(request.player.as_str()).filter(|name| !name.is_empty());
        let filter = Filter { over: request.over, player, before, most: size + 1 };
        self.now()?;
        let rows = self.readers.list(filter).await?;

        let next_page_token =
            rows.get(size).map(|_| rows[size - 1].0.to_string()).unwrap_or_default();
        let games = rows.into_iter().take(size).map(|row| {
            let (_, id, settings, first_name, second_name, result, created_at, damaged) = row;
            proto::GameSummary {
                game_id: GameId(id).to_string(),
                settings: proto::GameSettings::decode(&settings[..]).ok(),
                first_name,
                second_name,
                result,
                created_unix_seconds: created_at / 1000,
                damaged: damaged.is_some(),
            }
        });
        Ok(proto::ListGamesResponse { games: games.collect(), next_page_token })
    }
}
