from sqlmodel import Field, SQLModel

from council_core.store.columns import Json, id_column, json_column


class Collection(SQLModel, table=True):
    id: str = id_column()
    name: str
    name_key: str = Field(unique=True)
    owner_id: str = Field(foreign_key="person.id")
    audience: Json = json_column()
